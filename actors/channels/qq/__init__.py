"""QQ, through a OneBot 11 bridge such as NapCat."""

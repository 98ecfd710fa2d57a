"""Types that actors share. There are no actors here."""

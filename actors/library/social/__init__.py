"""An optional service of the user's own, for a feed and for cover songs: xiangxu-social-provider/1."""

"""A disk that refuses every write to the database, and takes them again."""


def make_disk(app, *, read_only):
    app.tree.around.database._writer.execute(f"PRAGMA query_only = {int(read_only)}")

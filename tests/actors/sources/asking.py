"""A source's operations by name, each run through its real link."""

from contextlib import asynccontextmanager

from tests.actors.sources.linked import linked


@asynccontextmanager
async def asking(name, folder, world, **others):
    """Yield a function that takes an operation's name and its arguments. Its `link` is the link."""
    async with linked(name, folder, world, **others) as link:

        async def ask(operation, *arguments):
            return await link.use(object, lambda client: getattr(client, operation)(*arguments))

        ask.link = link
        yield ask

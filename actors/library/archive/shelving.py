"""Puts copies on the disk and takes them off it, in an order that any crash can be recovered from."""

from functools import partial

from attrs import evolve

from actors.contracts.surroundings import Surroundings
from actors.library.archive import folders, tasks
from actors.library.archive.describing import Description
from actors.library.archive.extracted import of_plain_text
from actors.library.archive.folders import HTML, MARKDOWN, SCREENSHOT
from actors.library.archive.outcomes import Copy
from storage import archives
from storage.archives import Archive, Status
from storage.forgetting.words import Words
from storage.home import Home
from storage.wording import Language, system_language


class Shelves:
    def __init__(self, around: Surroundings, home: Home) -> None:
        self._around, self._home = around, home
        self._database, self._blocking = around.database, around.world.blocking

    @property
    def language(self) -> Language:
        return self._around.settings.value.language_or(
            self._around.presence.language.value or system_language()
        )

    async def put(self, archive: Archive, copy: Copy, description: Description) -> Archive:
        """The folder's name is committed before its files exist, and the status only after they do."""
        page = copy.page
        title = page.title or archive.title or archive.url.partition("//")[2][:300]
        if not archive.task.folder:
            named = evolve(archive, task=evolve(archive.task, folder=folders.name_for(archive, title)))
            archive = await self._database.write(lambda db: archives.save(db, named), urgent=True)
        files = {
            name: content for name, content in ((HTML, copy.html), (SCREENSHOT, copy.screenshot)) if content
        }
        task = evolve(
            archive.task,
            note=copy.note,
            wants_chromium=copy.wants_chromium,
            source=copy.source,
            page_kind=page.kind,
            author=page.author,
            date=page.date,
            files=tuple(dict.fromkeys((MARKDOWN, *archive.task.files, *files))),
        )
        # Whoever indexes it tells a change by this time, so it always rises.
        archived_s = max(self._around.world.now(), (archive.archived_s or 0) + 0.001)
        kept = evolve(archive, status=Status.ARCHIVED, archived_s=archived_s, title=title, task=task)
        kept = evolve(kept, topic=description.topic, summary=description.summary)
        await self._blocking(partial(self._write, kept, page.markdown, files))
        return await self._database.write(partial(tasks.keep, archive=kept, copy=copy), urgent=True)

    async def file(self, archive: Archive, name: str) -> bytes | None:
        return await self._blocking(partial(folders.read, self._home, archive, name))

    async def markdown(self, archive: Archive) -> str:
        """Its body. If the file has been moved away, the stored text stands in."""
        if (written := await self.file(archive, MARKDOWN)) is not None:
            return folders.body_of(written.decode("utf-8-sig", "replace"))
        return await self._plain(archive)

    async def sweep(self) -> None:
        """Removes the folders of tasks that have been deleted."""
        for folder in await self._database.read(archives.discarded):
            await self._blocking(partial(folders.remove, self._home, folder))
            await self._database.write(partial(archives.swept, folder=folder))

    async def scrub(self, phrase: Words) -> None:
        """A page whose own text lacks the phrase stays, less any file that holds it, as in a menu or a link."""
        for archive in await self._database.read(archives.with_files):
            if archive.status is not Status.ARCHIVED:
                # What an interrupted writing left, whose words no row holds.
                await self._blocking(partial(folders.remove, self._home, archive.task.folder))
            holds = partial(folders.holds, self._home, archive, phrase=phrase)
            if await self._blocking(partial(holds, HTML)):
                await self._blocking(
                    partial(folders.delete, self._home, archive.task.folder, SCREENSHOT, HTML)
                )
                bare = evolve(archive, task=evolve(archive.task, files=(MARKDOWN,)))
                await self._database.write(partial(archives.save, archive=bare))
            if await self._blocking(partial(self._links_hold, archive, phrase)):
                await self._blocking(partial(self._write, archive, await self._plain(archive), {}))

    def _links_hold(self, archive: Archive, phrase: Words) -> bool:
        written = (folders.read(self._home, archive, MARKDOWN) or b"").decode(errors="replace")
        return phrase.match([folders.body_of(written)])

    async def _plain(self, archive: Archive) -> str:
        return await self._database.read(lambda db: of_plain_text(archives.body(db, archive.id)).markdown)

    def _write(self, archive: Archive, body: str, files: dict[str, bytes]) -> None:
        document = folders.document(archive, body, self.language)
        folders.write(self._home, archive.task.folder, {**files, MARKDOWN: document.encode(errors="replace")})

"""What `skills new` makes."""

from pathlib import Path
from string import Template

from actors.skills.finding import CODE
from actors.skills.manifest import FILE
from storage.home import cannot_write
from storage.wording import Cause, Refusal, Text

_EXISTS = Text("{folder} 已经存在。", "{folder} exists already.")


def write_template(folder: Path) -> None:
    try:
        folder.mkdir(parents=True)
        for name, model in ((FILE, FILE), (CODE, f"{CODE}.txt")):
            template = Template(Path(__file__).with_name(model).read_text(encoding="utf-8"))
            (folder / name).write_text(template.substitute(name=folder.name), encoding="utf-8")
    except FileExistsError as error:
        raise Refusal(_EXISTS.fill(folder=error.filename), Cause.CONFLICT) from error
    except OSError as error:
        raise cannot_write(folder, error) from error

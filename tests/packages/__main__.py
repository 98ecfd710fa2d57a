"""`python -m tests.packages`: installs HEAD each way that users do, and does the main job with it."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.packages.installing import CHECKOUT, Installation, output_of
from tests.packages.job import Program, main_job

_NO_UTF8 = {"PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
# Each way to install runs under another locale: its variables, and what the terminal sends.
CASES = {
    "wheel-node": ({"LC_ALL": "C.UTF-8"}, "utf-8"),
    "wheel-bare": ({"LC_ALL": "C", "PYTHONIOENCODING": "gbk", **_NO_UTF8}, "utf-8"),
    "git-node": ({"LC_ALL": "zh_CN.GBK", **_NO_UTF8}, "gbk"),
    "git-bare": ({"LC_ALL": "C", **_NO_UTF8}, "utf-8"),
}


def try_case(case, uv, python, folder):
    way, with_node = case.partition("-")[0], case.endswith("node")
    locale, encoding = CASES[case]
    variables = {
        **locale,
        "PATH": "",
        "HOME": str(folder),
        "PYTHONPATH": str(CHECKOUT / "tests" / "guard"),
        "HF_HUB_OFFLINE": "1",
    }
    if encoding == "gbk":
        output_of("localedef", "-f", "GBK", "-i", "zh_CN", folder / "zh_CN.GBK")
        variables["LOCPATH"] = str(folder)
    installation = Installation(uv, python, folder)
    installation.install(way, with_node=with_node)
    installation.check_complete(variables)
    shutil.rmtree(installation.clone)
    # With -m, Python looks in the working folder first.
    command = [installation.command] if way == "wheel" else [installation.interpreter, "-m", "openbiliclaw"]
    main_job(Program(command, folder / "elsewhere", variables, encoding), has_extension=with_node)
    version = output_of(installation.interpreter, "--version").strip()
    print(f"ok  {case}  {version}  LC_ALL={locale['LC_ALL']}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="a version or a path, as uv takes it")
    parser.add_argument("--uv", default=os.environ.get("UV", "uv"))
    parser.add_argument("--only", action="append", choices=CASES)
    asked = parser.parse_args()
    if not (uv := shutil.which(asked.uv)):
        parser.error("uv is not on PATH; name it with --uv")
    # Found now, because a case without Node has next to nothing on its PATH.
    python = output_of(uv, "python", "find", "--no-project", asked.python).strip()
    for case in asked.only or CASES:
        with tempfile.TemporaryDirectory(prefix="openbiliclaw-packages-") as folder:
            try_case(case, uv, python, Path(folder).resolve())


if __name__ == "__main__":
    main()

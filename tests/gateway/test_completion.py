"""Tab, in the real shells that this computer has."""

import os
import shutil
import subprocess
import sysconfig

import pytest

_TYPING = {
    "bash": 'eval "$(openbiliclaw completion bash)"; COMP_WORDS=(openbiliclaw {words}); '
    "COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); "
    '$(complete -p openbiliclaw | cut -d" " -f5) openbiliclaw; echo "${{COMPREPLY[@]}}"',
    "fish": "openbiliclaw completion fish | source; complete -C 'openbiliclaw {words}' | cut -f1",
    "pwsh": "openbiliclaw completion powershell | Out-String | Invoke-Expression; "
    "$line = 'openbiliclaw {words}'; (TabExpansion2 $line $line.Length).CompletionMatches.CompletionText",
}


@pytest.mark.parametrize("shell", _TYPING)
@pytest.mark.parametrize(("words", "offered"), [("sources en", "enable"), ("recommend --ref", "--refresh")])
def test_tab_finishes_a_word_and_starts_nothing(tmp_path, shell, words, offered):
    if os.name == "nt" or not shutil.which(shell):
        pytest.skip(f"no {shell} here")
    variables = os.environ | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "HOME": str(tmp_path),
        "OPENBILICLAW_HOME": str(tmp_path / "home"),
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
    }
    typing = [shell, "-c", _TYPING[shell].format(words=words)]
    assert subprocess.check_output(typing, env=variables, encoding="utf-8", timeout=120).split() == [offered]
    assert not (tmp_path / "home").exists()

"""Stand-ins for systemctl, launchctl and winreg, and a user account made of temporary folders."""

import tempfile
from contextlib import nullcontext

# Each fails when a file named after its verb is in ~/failing, and notes its arguments in ~/calls.
_SYSTEMCTL = """#!/bin/sh
echo "$*" >> "$HOME/calls"
[ "$1" = --user ] && [ ! -e "$HOME/failing/$2" ] || exit 1
units="$XDG_CONFIG_HOME/systemd/user"
case "$2" in
  show) echo Version=252 ;;
  enable) [ -f "$units/$3" ] && : > "$HOME/enabled" ;;
  disable) /bin/rm -f "$HOME/enabled" ;;
  is-enabled) if [ -e "$HOME/enabled" ]; then echo enabled; else echo disabled; exit 1; fi ;;
  *) exit 1 ;;
esac
"""
_LAUNCHCTL = """#!/bin/sh
echo "$*" >> "$HOME/calls"
[ ! -e "$HOME/failing/$1" ] || exit 1
case "$1" in
  enable) : > "$HOME/enabled" ;;
  print-disabled)
    if [ -e "$HOME/enabled" ]; then state=enabled; else state=disabled; fi
    printf 'disabled services = {\\n\\t"other" => disabled\\n\\t"local.openbiliclaw" => %s\\n}\\n' $state ;;
  *) exit 1 ;;
esac
"""


class Account:
    """This process, and those that it starts, then find no real user folder or service manager."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.programs, self.temporary = folder, folder / "bin", folder / "tmp"
        self.unit = folder / ".config" / "systemd" / "user" / "openbiliclaw.service"
        self.agent = folder / "Library" / "LaunchAgents" / "local.openbiliclaw.plist"
        for inner in (self.programs, self.temporary, folder / "failing"):
            inner.mkdir(parents=True)
        for name, script in {"systemctl": _SYSTEMCTL, "launchctl": _LAUNCHCTL}.items():
            (self.programs / name).write_text(script, encoding="utf-8")
            (self.programs / name).chmod(0o755)
        monkeypatch.setenv("HOME", str(folder))
        monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / ".config"))
        monkeypatch.setenv("PATH", str(self.programs))
        monkeypatch.setenv("TMPDIR", str(self.temporary))
        monkeypatch.setattr(tempfile, "tempdir", str(self.temporary))

    def fail(self, verb):
        (self.folder / "failing" / verb).touch()

    def switch_off_in_the_system(self):
        (self.folder / "enabled").unlink()

    @property
    def calls(self):
        noted = self.folder / "calls"
        return noted.read_text(encoding="utf-8").splitlines() if noted.exists() else []


class Winreg:
    """The part of the module that is used. `keys` has the values under each key of the current user."""

    HKEY_CURRENT_USER, KEY_READ, KEY_SET_VALUE, REG_SZ = "HKCU", 0x20019, 2, 1
    RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
    APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"

    def __init__(self):
        self.keys, self.is_guarded = {}, False

    def switch_off_in_the_system(self):
        self.keys[self.APPROVED] = {"OpenBiliClaw": b"\x03" + bytes(11)}

    def OpenKey(self, root, path, _reserved=0, access=KEY_READ):
        if root != self.HKEY_CURRENT_USER or path not in self.keys:
            raise FileNotFoundError
        return nullcontext((self.keys[path], access))

    def CreateKeyEx(self, root, path, reserved, access):
        self.keys.setdefault(path, {})
        return self.OpenKey(root, path, reserved, access)

    def QueryValueEx(self, key, name):
        if name not in key[0]:
            raise FileNotFoundError
        return key[0][name], self.REG_SZ

    def SetValueEx(self, key, name, _reserved, kind, value):
        assert kind == self.REG_SZ, "any other kind of text has its variables expanded"
        self._writable(key)[name] = value

    def DeleteValue(self, key, name):
        if self._writable(key).pop(name, None) is None:
            raise FileNotFoundError

    def _writable(self, key):
        values, access = key
        if self.is_guarded or not access & self.KEY_SET_VALUE:
            raise PermissionError(13, "Access is denied")
        return values

"""What the extension brings back from a page: only what the task asked for."""

from tests.standins.browser import saw


def loaded(task, *responses, state="", html=("", "")):
    """`html` is a selector, and what it matches."""
    kept = [one for one in responses if any(part in one[0] for part in task.capture)]
    selector, matched = html
    return saw(task, *kept, state=state if task.state else "", html=matched if selector in task.html else "")

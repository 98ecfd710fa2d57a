"""What the adapter's methods raise. The message is a sentence for the user."""


class OpenClawAdapterError(Exception):
    pass


class AdapterValidationError(OpenClawAdapterError):
    """Bad input, an id that was used for something else, or no consent."""


class AdapterOperationError(OpenClawAdapterError):
    """It could not be done: no such card, no profile yet, or a model or the disk failed."""


class AdapterInitializationError(OpenClawAdapterError):
    """The home could not be opened, so nothing was done."""

"""A transcription service with OpenAI's API, which knows a few recordings by their bytes."""

import json
from email import message_from_bytes

from tests.standins.network import body_of


class StandInSpeech:
    def __init__(self, words, key):
        self.words, self.key = words, key

    async def __call__(self, scope, receive, send):
        headers = dict(scope["headers"])
        form = message_from_bytes(
            b"Content-Type: " + headers[b"content-type"] + b"\r\n\r\n" + await body_of(receive)
        )
        fields = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
        }
        if headers.get(b"authorization") != f"Bearer {self.key}".encode():
            status, answer = 401, {"error": {"message": "Wrong key."}}
        elif scope["path"] != "/v1/audio/transcriptions" or not fields.get("model"):
            status, answer = 400, {"error": {"message": "Not a transcription."}}
        else:
            status, answer = 200, {"text": self.words[fields["file"]]}
        await send({"type": "http.response.start", "status": status, "headers": []})
        await send({"type": "http.response.body", "body": json.dumps(answer).encode()})

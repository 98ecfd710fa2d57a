// Runs among the page's own scripts, and watches its requests go by. They leave and return exactly as they would have.

export interface Reply {
  /** Zero if the request failed. */
  status: number;
  reply: string;
}

/** Gives who is to hear the reply. With nobody, neither the request nor its reply is read. */
export type Watcher = (
  request: { method: string; url: string },
  readBody: () => Promise<string>,
) => ((reply: Reply) => unknown) | undefined;

/** Gives a function to call if the site may have put a fetch of its own in place. If that calls ours, it is heard twice. */
export function watchTraffic(watcher: Watcher): () => void {
  const watching = (method: string, address: unknown, readBody: () => Promise<string>) =>
    watcher({ method: method.toUpperCase(), url: new URL(String(address), document.baseURI).href }, readBody);

  const tapFetch = () =>
    new Proxy(window.fetch, {
      apply(original, self, given: Parameters<typeof fetch>) {
        const answered = harmlessly(() => {
          const [target, options] = given;
          const request = target instanceof Request ? target : undefined;
          const readBody = async () => bodyText(options?.body ?? (await request?.clone().arrayBuffer()));
          return watching(options?.method ?? request?.method ?? "GET", request?.url ?? target, readBody);
        });
        const replied: Promise<Response> = Reflect.apply(original, self, given);
        const hear = async (reply: Response) => answered?.({ status: reply.status, reply: await reply.clone().text() });
        if (answered) harmlessly(() => replied.then(hear).catch(() => undefined));
        return replied;
      },
    });
  let ours = tapFetch();
  window.fetch = ours;

  const requests = XMLHttpRequest.prototype;
  const opened = new WeakMap<XMLHttpRequest, { method: string; address: unknown }>();
  requests.open = new Proxy(requests.open, {
    apply(original, self: XMLHttpRequest, given) {
      harmlessly(() => opened.set(self, { method: given[0], address: given[1] }));
      return Reflect.apply(original, self, given);
    },
  });
  requests.send = new Proxy(requests.send, {
    apply(original, self: XMLHttpRequest, given) {
      harmlessly(() => {
        const request = opened.get(self);
        const answered = request && watching(request.method, request.address, () => bodyText(given[0]));
        // The page may have opened the same object again by then, for something else.
        const hear = () => opened.get(self) === request && answered?.({ status: self.status, reply: replyText(self) });
        if (answered) self.addEventListener("loadend", () => harmlessly(hear), { once: true });
      });
      return Reflect.apply(original, self, given);
    },
  });

  return () => {
    if (window.fetch !== ours) window.fetch = ours = tapFetch();
  };
}

/** No fault of ours may reach the page, whatever it passes and whatever it has replaced. */
function harmlessly<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** It makes no Blob. Reading one waits on the browser's own process, and the page may be answered and left by then. */
async function bodyText(body: BodyInit | null | undefined): Promise<string> {
  // Reading a stream would use it up.
  if (!body || body instanceof ReadableStream) return "";
  if (typeof body === "string" || body instanceof URLSearchParams) return String(body);
  if (body instanceof FormData) {
    return String(
      new URLSearchParams([...body].filter((pair): pair is [string, string] => typeof pair[1] === "string")),
    );
  }
  const bytes = new Uint8Array(await new Response(body).arrayBuffer());
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  if (!isGzip) return new TextDecoder().decode(bytes);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"))).text();
}

function replyText(request: XMLHttpRequest): string {
  const { response } = request;
  if (response instanceof ArrayBuffer) return new TextDecoder().decode(response);
  return typeof response === "string" ? response : JSON.stringify(response);
}

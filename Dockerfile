# For a NAS: see docs/reference/install.md. This image has never been built; its steps were only run by hand.

FROM node:22-trixie-slim AS node

FROM python:3.13-slim-trixie AS build
# The wheel's build hook needs Node for the browser extension.
COPY --from=node /usr/local /opt/node
ENV PATH=$PATH:/opt/node/bin
RUN apt-get update && apt-get install -y --no-install-recommends libatomic1 libstdc++6 && pip install uv
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/openbiliclaw uv sync --locked --no-dev --no-editable --compile-bytecode \
    && test -f /opt/openbiliclaw/lib/python3.13/site-packages/gateway/web/extension/firefox/manifest.json

FROM python:3.13-slim-trixie
RUN useradd --uid 1000 --create-home openbiliclaw && install -d -o openbiliclaw -g openbiliclaw -m 700 /data
COPY --from=build /opt/openbiliclaw /opt/openbiliclaw
# The embedding model is kept in the volume, so that a new image does not download it again.
ENV PATH=/opt/openbiliclaw/bin:$PATH OPENBILICLAW_HOME=/data HF_HOME=/data/models LANG=C.UTF-8
USER 1000
WORKDIR /data
VOLUME /data
EXPOSE 8420
HEALTHCHECK --interval=60s --timeout=15s --start-period=120s CMD ["python", "-Ic", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8420); c.request('GET', '/api/ping'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["openbiliclaw"]
# A published port needs every interface of the container. The daemon refuses that until it has a password.
CMD ["serve", "--host", "0.0.0.0", "--port", "8420", "--no-browser"]

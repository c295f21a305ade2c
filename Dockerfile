FROM python:3.14-slim

LABEL org.opencontainers.image.title="Hawk" \
      org.opencontainers.image.description="Finds what drives a climate variable" \
      org.opencontainers.image.licenses="GPL-3.0-or-later" \
      org.opencontainers.image.version="0.1.0"

COPY . /src
RUN pip install --no-cache-dir "/src[dask,postgres]" \
 && rm -r /src \
 && useradd --create-home --uid 1000 hawk \
 && install -d -o hawk /data

USER hawk
WORKDIR /data
# The install is read-only to this user, so the kernels are cached in its home.
RUN hawk compile

VOLUME /data
EXPOSE 5000
HEALTHCHECK --start-period=30s \
  CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:5000/health')"]
CMD ["hawk", "start", "--bind-host", "0.0.0.0"]

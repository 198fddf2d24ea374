# From the top of the checkout: docker build -f deploy/Dockerfile -t wifix .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/wifix \
    && /opt/wifix/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home wifix && install -d -o wifix -g wifix -m 700 /data
COPY --from=build /opt/wifix /opt/wifix
ENV PATH=/opt/wifix/bin:$PATH
USER wifix
WORKDIR /data
ENTRYPOINT ["wifix"]
CMD ["--help"]

# docker build -t landfall .
# docker run --rm --user "$(id -u)" -v "$PWD:$PWD" -w "$PWD" landfall --once
# Tables hold absolute paths, so mount a local warehouse where its readers see it.
FROM maven:3-eclipse-temurin-17 AS build
COPY . /build
RUN LANDFALL_NO_ARCHIVE=1 /build/landfall --version

FROM eclipse-temurin:17-jre
RUN useradd --system --create-home --home-dir /data landfall
COPY --from=build /build/src/target/launcher/landfall /opt/landfall
RUN /opt/landfall/lib/archive-classes || true
USER landfall
WORKDIR /data
ENV JAVA_OPTS=-XX:MaxRAMPercentage=60
ENTRYPOINT ["/opt/landfall/bin/landfall"]
CMD ["run"]

# The command line, as a client of servers that are already up. Build the archive first:
#   mvn -DskipTests package && podman build --tag streamgauge .
ARG JRE=eclipse-temurin:25-jre
FROM ${JRE}
ADD cli/target/streamgauge.tar.gz /opt/
# The first start makes the JVM's start-up cache, which then stays in the image.
RUN ["/opt/streamgauge/bin/streamgauge", "--version"]
WORKDIR /data
ENTRYPOINT ["/opt/streamgauge/bin/streamgauge"]
CMD ["--help"]

/** Workloads, the client, results, servers, the simulator and benchmarks. */
module dev.streamgauge.core {
    requires transitive org.jspecify;
    requires java.desktop;
    requires java.management;
    requires java.net.http;
    requires jdk.management;
    requires HdrHistogram;
    requires com.fasterxml.jackson.core;
    requires de.siegmar.fastcsv;
    requires io.netty.buffer;
    requires io.netty.codec;
    requires io.netty.codec.http;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.handler.proxy;
    requires io.netty.transport;
    requires io.netty.transport.classes.epoll;
    requires io.netty.transport.epoll.linux.aarch_64;
    requires io.netty.transport.epoll.linux.x86_64;
    requires io.netty.transport.unix.common;
    requires org.apache.commons.codec;
    requires org.apache.commons.compress;
    requires org.apache.commons.io;
    requires org.apache.commons.rng.api;
    requires org.apache.commons.rng.sampling;
    requires org.apache.commons.rng.simple;
    requires org.apache.commons.statistics.descriptive;
    requires org.apache.commons.statistics.distribution;

    // A user who needs one of these features adds its library.
    requires static ai.djl.api;
    requires static ai.djl.tokenizers;
    requires static io.netty.codec.http2;
    requires static io.prometheus.metrics.exporter.httpserver;
    requires static io.prometheus.metrics.model;
    requires static org.assertj.core;
    requires static org.junit.jupiter.api;
    requires static org.opentest4j;

    exports dev.streamgauge.bench;
    exports dev.streamgauge.junit;
    exports dev.streamgauge.load;
    exports dev.streamgauge.result;
    exports dev.streamgauge.server;
    exports dev.streamgauge.sim;
    exports dev.streamgauge.spi;
    exports dev.streamgauge.workload;

    // The toolkit is released together with this module, and is built on its internal packages.
    exports dev.streamgauge.internal to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.check to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.compare to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.control to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.dataset to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.deploy to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.engine to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.fleet to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.folder to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.http to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.judge to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.measure to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.metric to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.monitor to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.observer to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.plan to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.process to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.protocol to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.reading to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.replies to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.run to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.samples to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.scenario to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.search to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.servermetrics to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.setting to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.simulator to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.spec to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.steadystate to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.store to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.supply to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.sweep to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.trace to
            dev.streamgauge.toolkit;
    exports dev.streamgauge.internal.tune to
            dev.streamgauge.toolkit;

    // AssertJ's soft assertions make a subclass of RunResultAssert.
    opens dev.streamgauge.junit to
            org.assertj.core;

    uses dev.streamgauge.spi.Engine;
    uses dev.streamgauge.spi.GpuPlatform;
}

/** Recipes, reports, and other tools' formats and programs. It is open because core and picocli make its objects by reflection. */
open module dev.streamgauge.toolkit {
    requires transitive dev.streamgauge.core;
    requires transitive dev.streamgauge.cuda;
    requires transitive dev.streamgauge.rocm;
    requires java.management;
    requires java.xml;
    requires jdk.management;
    requires HdrHistogram;
    requires com.fasterxml.jackson.core;
    requires de.siegmar.fastcsv;
    requires info.picocli;
    requires io.netty.codec.http2;
    requires org.apache.commons.codec;
    requires org.apache.commons.io;
    requires org.apache.commons.statistics.distribution;
    requires org.apache.commons.text;
    requires org.snakeyaml.engine;

    exports dev.streamgauge.toolkit.accuracy;
    exports dev.streamgauge.toolkit.hub;
    exports dev.streamgauge.toolkit.kernel;
    exports dev.streamgauge.toolkit.offline;
    exports dev.streamgauge.toolkit.recipe;
    exports dev.streamgauge.toolkit.report;
}

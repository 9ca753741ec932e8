/** A program on the module path, which names only the toolkit. */
module example {
    requires dev.streamgauge.toolkit;

    opens example to
            dev.streamgauge.core;
}

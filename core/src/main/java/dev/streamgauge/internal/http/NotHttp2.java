package dev.streamgauge.internal.http;

import java.io.IOException;

/** Thrown when a server accepted the connection, but did not answer as HTTP/2 requires. */
public final class NotHttp2 extends IOException {
    private static final long serialVersionUID = 1;

    NotHttp2() {
        super("it does not speak HTTP/2");
    }
}

/** Connects to servers and sends requests over HTTP/1.1 and HTTP/2, with TLS and proxies. It is not API. */
@NullMarked
package dev.streamgauge.internal.http;

import org.jspecify.annotations.NullMarked;

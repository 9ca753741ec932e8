package dev.streamgauge.internal.reading;

import dev.streamgauge.internal.Text;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import java.util.ArrayList;
import java.util.List;

/**
 * Parses the head of an HTTP/1.1 reply, which is its status line and headers, with Netty's decoder. One instance serves
 * a whole event loop, because it is only given complete heads.
 */
public final class HeadDecoder extends HttpResponseDecoder {
    public static final int MAX_BYTES = 64 << 10;

    private final List<Object> decoded = new ArrayList<>(2);

    public HeadDecoder() {
        super(lenient(new HttpDecoderConfig()
                .setMaxHeaderSize(MAX_BYTES)
                .setHeadersFactory(DefaultHttpHeadersFactory.headersFactory().withValidation(false))));
    }

    private static HttpDecoderConfig lenient(HttpDecoderConfig config) {
        try {
            return config.setStrictLineParsing(false);
        } catch (NoSuchMethodError olderNetty) {
            // Spring Boot 3.3 forces a Netty version that lacks this setting, and accepts a bare line feed anyway.
            return config;
        }
    }

    HttpResponse parse(Bytes head) throws BadReply {
        try {
            // Decoding never touches the context.
            decode(null, Unpooled.wrappedBuffer(head.array(), 0, head.length()), decoded);
        } catch (Exception e) {
            decoded.clear();
        }
        Object first = decoded.isEmpty() ? null : decoded.get(0);
        decoded.clear();
        reset();
        if (first instanceof HttpResponse response && response.decoderResult().isSuccess()) {
            return response;
        }

        throw BadReply.malformed("the reply's head is not valid HTTP: " + Text.firstLine(head.text()));
    }
}

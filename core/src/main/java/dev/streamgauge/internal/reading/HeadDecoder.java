package dev.streamgauge.internal.reading;

import dev.streamgauge.internal.Text;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpUtil;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses the head of an HTTP/1.1 reply, which is its status line and headers, with Netty's decoder. One instance serves
 * a whole event loop, because it is only given complete heads.
 */
public final class HeadDecoder extends HttpResponseDecoder {
    public static final int MAX_BYTES = 64 << 10;

    private final List<Object> decoded = new ArrayList<>(2);
    private @Nullable Head last;

    /** A parsed head, and how its body is framed. {@code contentLength} is -1 if the head states none. */
    record Head(Literal bytes, HttpResponse response, boolean keepsAlive, boolean isChunked, long contentLength) {}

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

    /** Returns the head that was parsed last. A server's next head seldom differs from it, except when its date moves on. */
    @Nullable
    Head last() {
        return last;
    }

    Head parse(Bytes head) throws BadReply {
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
            boolean isChunked = HttpUtil.isTransferEncodingChunked(response);
            last = new Head(
                    new Literal(Arrays.copyOf(head.array(), head.length()), 0, head.length()),
                    response,
                    HttpUtil.isKeepAlive(response),
                    isChunked,
                    isChunked ? -1 : HttpUtil.getContentLength(response, -1L));
            return last;
        }

        throw BadReply.malformed("the reply's head is not valid HTTP: " + Text.firstLine(head.text()));
    }
}

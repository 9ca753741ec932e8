package dev.streamgauge.internal.reading;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.async.ByteArrayFeeder;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.FailureKind;
import java.io.IOException;
import org.apache.commons.io.function.Uncheck;

/** Counts the embeddings or scores of one reply as its bytes come, and keeps none of them. */
final class PooledReply {
    private static final long MAX_BYTES = 1L << 30;
    private static final int MAX_VALUE_BYTES = 4 << 20;

    private final JsonParser parser = Uncheck.get(Json.FACTORY::createNonBlockingByteArrayParser);

    private long bytes;
    private long bytesAtLastToken;
    private int depth;

    /** The depth of the results while they are being read, and otherwise 0. */
    private int resultsDepth;

    private String topField = "";
    private int results;
    private boolean isWhole;
    private boolean hasError;
    private int promptTokens = RequestRow.ABSENT;
    private int totalTokens = RequestRow.ABSENT;
    private boolean areEmbeddings;

    void read(byte[] source, int from, int to) throws BadReply {
        bytes += to - from;
        try {
            ((ByteArrayFeeder) parser.getNonBlockingInputFeeder()).feedInput(source, from, to);
            for (JsonToken token = parser.nextToken(); token != JsonToken.NOT_AVAILABLE; token = parser.nextToken()) {
                bytesAtLastToken = bytes;
                take(token);
            }
        } catch (IOException e) {
            throw BadReply.malformed("the reply holds bad JSON (" + Json.problemAlone(e) + ")");
        }
        if (bytes > MAX_BYTES || bytes - bytesAtLastToken > MAX_VALUE_BYTES) {
            throw BadReply.malformed(
                    bytes > MAX_BYTES ? "the reply is longer than 1 GiB" : "a value in the reply is longer than 4 MiB");
        }
    }

    private void take(JsonToken token) throws IOException {
        if (isWhole) {
            throw new IOException("more follows the JSON value");
        }
        if (token.isStructEnd()) {
            resultsDepth = depth-- == resultsDepth ? 0 : resultsDepth;
            isWhole = depth == 0;
            return;
        }
        if (depth <= 2) {
            takeOuter(token);
        }
        depth += token.isStructStart() ? 1 : 0;
    }

    /** SGLang's reranker answers with a bare list, and the others with an object around one. */
    private void takeOuter(JsonToken token) throws IOException {
        if (resultsDepth > 0) {
            results += depth == resultsDepth ? 1 : 0;
        } else if (token == JsonToken.FIELD_NAME) {
            topField = depth == 1 ? parser.currentName() : topField;
        } else if (token == JsonToken.START_ARRAY && (depth == 0 || (depth == 1 && topField.matches("data|results")))) {
            resultsDepth = depth + 1;
            areEmbeddings = topField.equals("data");
        } else if (depth == 1) {
            hasError |= topField.equals("error")
                    ? token != JsonToken.VALUE_NULL && token != JsonToken.VALUE_FALSE
                    : topField.equals("object") && parser.getText().equals("error");
        } else if (topField.equals("usage") && token == JsonToken.VALUE_NUMBER_INT && parser.getIntValue() >= 0) {
            promptTokens = "prompt_tokens".equals(parser.currentName()) ? parser.getIntValue() : promptTokens;
            totalTokens = "total_tokens".equals(parser.currentName()) ? parser.getIntValue() : totalTokens;
        }
    }

    /** Returns only if the reply succeeded. {@code start} is its first bytes. */
    void judge(RequestRow row, String start) throws BadReply {
        row.reportedInputTokens = promptTokens == RequestRow.ABSENT ? totalTokens : promptTokens;
        if (hasError) {
            throw ErrorBodies.failure(start);
        }
        if (!isWhole) {
            throw new BadReply(
                    FailureKind.TRUNCATED, "the reply ended inside its JSON, after " + Text.count(results, "result"));
        }
        if (results == 0) {
            throw new BadReply(
                    FailureKind.EMPTY,
                    "the reply had status 200 and no result; it starts: " + Text.oneLine(start, 200));
        }
        // A reranker may be asked for only the best few.
        if (areEmbeddings && results < row.inputs) {
            throw new BadReply(
                    FailureKind.TRUNCATED,
                    "the reply has " + Text.count(results, "embedding") + " for " + Text.count(row.inputs, "input"));
        }
    }
}

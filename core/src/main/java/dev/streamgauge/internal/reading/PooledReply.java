package dev.streamgauge.internal.reading;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.async.ByteBufferFeeder;
import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.FailureKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.commons.io.function.Uncheck;

/**
 * Reads one reply of an embedding or reranking API as its bytes arrive. It counts the embeddings or scores, and keeps
 * none of them. It also records the input tokens, and decides whether the reply succeeded.
 */
final class PooledReply {
    private static final long MAX_BYTES = 1L << 30;
    private static final int MAX_VALUE_BYTES = 4 << 20;

    private final JsonParser parser = Uncheck.get(Json.FACTORY::createNonBlockingByteBufferParser);

    private long bytes;
    private long bytesAtLastToken;
    private int depth;

    /** The depth of the list of results while that list is being read, and otherwise 0. */
    private int resultsDepth;

    private String topField = "";
    private int results;
    private boolean isComplete;
    private boolean hasError;
    private int promptTokens = RequestRow.ABSENT;
    private int totalTokens = RequestRow.ABSENT;
    private boolean areEmbeddings;

    void read(ByteBuffer source, int from, int to) throws BadReply {
        bytes += to - from;
        try {
            ((ByteBufferFeeder) parser.getNonBlockingInputFeeder()).feedInput(source.slice(from, to - from));
            for (JsonToken token = parser.nextToken(); token != JsonToken.NOT_AVAILABLE; token = parser.nextToken()) {
                bytesAtLastToken = bytes;
                readToken(token);
            }
        } catch (IOException e) {
            throw BadReply.malformed("the reply holds bad JSON (" + Json.problemWithoutLocation(e) + ")");
        }
        if (bytes > MAX_BYTES || bytes - bytesAtLastToken > MAX_VALUE_BYTES) {
            throw BadReply.malformed(
                    bytes > MAX_BYTES ? "the reply is longer than 1 GiB" : "a value in the reply is longer than 4 MiB");
        }
    }

    private void readToken(JsonToken token) throws IOException {
        if (isComplete) {
            throw new IOException("more follows the JSON value");
        }
        if (token.isStructEnd()) {
            if (depth == resultsDepth) {
                resultsDepth = 0;
            }
            depth--;
            isComplete = depth == 0;
            return;
        }
        if (depth <= 2) {
            readOuterToken(token);
        }
        if (token.isStructStart()) {
            depth++;
        }
    }

    /**
     * Reads a token in the top two levels. SGLang's reranker answers with a bare list, and the other servers answer
     * with an object around a list.
     */
    private void readOuterToken(JsonToken token) throws IOException {
        if (resultsDepth > 0) {
            if (depth == resultsDepth) {
                results++;
            }
        } else if (token == JsonToken.FIELD_NAME) {
            if (depth == 1) {
                topField = parser.currentName();
            }
        } else if (token == JsonToken.START_ARRAY && (depth == 0 || (depth == 1 && topField.matches("data|results")))) {
            resultsDepth = depth + 1;
            areEmbeddings = topField.equals("data");
        } else if (depth == 1) {
            hasError |= topField.equals("error")
                    ? token != JsonToken.VALUE_NULL && token != JsonToken.VALUE_FALSE
                    : topField.equals("object") && parser.getText().equals("error");
        } else if (topField.equals("usage") && token == JsonToken.VALUE_NUMBER_INT && parser.getIntValue() >= 0) {
            if ("prompt_tokens".equals(parser.currentName())) {
                promptTokens = parser.getIntValue();
            } else if ("total_tokens".equals(parser.currentName())) {
                totalTokens = parser.getIntValue();
            }
        }
    }

    /**
     * Records the input tokens, and throws unless the reply succeeded. {@code start} is the start of the reply's body.
     */
    void checkOutcome(RequestRow row, String start) throws BadReply {
        row.reportedInputTokens = promptTokens == RequestRow.ABSENT ? totalTokens : promptTokens;
        if (hasError) {
            throw ErrorBodies.failure(start);
        }
        if (!isComplete) {
            throw new BadReply(
                    FailureKind.TRUNCATED, "the reply ended inside its JSON, after " + Text.count(results, "result"));
        }
        if (results == 0) {
            throw new BadReply(
                    FailureKind.EMPTY,
                    "the reply had status 200 and no result; it starts: " + Text.oneLine(start, 200));
        }
        // Only embeddings must match the inputs in number, because a reranker may be asked for only the best few.
        if (areEmbeddings && results < row.inputs) {
            throw new BadReply(
                    FailureKind.TRUNCATED,
                    "the reply has " + Text.count(results, "embedding") + " for " + Text.count(row.inputs, "input"));
        }
    }
}

package dev.streamgauge.internal.reading;

import dev.streamgauge.internal.protocol.AssistantReply;
import dev.streamgauge.internal.protocol.VariableValues;
import dev.streamgauge.internal.samples.RequestRow;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Collects a reply's output text, still JSON-escaped. It keeps all of the text if the result is to have details, and
 * the answer without its reasoning if a later turn of a conversation needs it.
 */
final class KeptText {
    private final @Nullable Bytes all;
    private final Bytes answer;
    private boolean keepsAnswer;
    private int allAtMark;
    private int answerAtMark;

    KeptText(ReplyMemoryBudget budget, boolean keepsAll) {
        this.all = keepsAll ? new Bytes(budget) : null;
        this.answer = new Bytes(budget);
    }

    /** Starts a new reply, and returns whether any of its text is to be kept. */
    boolean start(boolean wantsAnswer) {
        keepsAnswer = wantsAnswer;
        answer.clear();
        if (all != null) {
            all.clear();
        }
        return wantsAnswer || all != null;
    }

    void append(VariableValues.Role role, ByteBuffer bytes, int from, int to) throws BadReply {
        if (all != null && role != VariableValues.Role.ARGUMENTS) {
            all.append(bytes, from, to);
        }
        if (keepsAnswer && role == VariableValues.Role.TEXT) {
            answer.append(bytes, from, to);
        }
    }

    long copiedBytes() {
        return answer.copiedBytes() + (all == null ? 0 : all.copiedBytes());
    }

    /** Remembers the current lengths, because an event's text is copied before the rest of the event is known to match.
     */
    void mark() {
        allAtMark = all == null ? 0 : all.length();
        answerAtMark = answer.length();
    }

    void resetToMark() {
        answer.truncate(answerAtMark);
        if (all != null) {
            all.truncate(allAtMark);
        }
    }

    /** {@code plainText} is the escaped text of a reply that was not in JSON strings, and is empty for any other reply. */
    void copyInto(RequestRow row, @Nullable AssistantReply reply, byte[] plainText) {
        if (all != null) {
            row.escapedText = plainText.length > 0 ? plainText : Arrays.copyOf(all.array(), all.length());
            all.release();
        }
        if (reply != null) {
            reply.setEscapedText(plainText.length > 0 ? plainText : Arrays.copyOf(answer.array(), answer.length()));
            answer.release();
        }
    }
}

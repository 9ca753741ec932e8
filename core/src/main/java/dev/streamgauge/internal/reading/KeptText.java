package dev.streamgauge.internal.reading;

import dev.streamgauge.internal.protocol.AssistantReply;
import dev.streamgauge.internal.protocol.VariableValues;
import dev.streamgauge.internal.samples.RequestRow;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A reply's output as it stood in the JSON, for whoever wants it: all of it for the result, and the answer for a later turn. */
final class KeptText {
    private final @Nullable Bytes all;
    private final Bytes answer;
    private boolean keepsAnswer;
    private int allAtMark;
    private int answerAtMark;

    KeptText(ReplyMemoryBudget room, boolean keepsAll) {
        this.all = keepsAll ? new Bytes(room) : null;
        this.answer = new Bytes(room);
    }

    /** Returns whether anything of this reply is to be kept. */
    boolean start(boolean wantsAnswer) {
        keepsAnswer = wantsAnswer;
        answer.clear();
        if (all != null) {
            all.clear();
        }
        return wantsAnswer || all != null;
    }

    void append(VariableValues.Role role, byte[] bytes, int from, int to) throws BadReply {
        if (all != null && role != VariableValues.Role.ARGUMENTS) {
            all.append(bytes, from, to);
        }
        if (keepsAnswer && role == VariableValues.Role.TEXT) {
            answer.append(bytes, from, to);
        }
    }

    /** An event's text is copied before the rest of it is known to match. */
    void mark() {
        allAtMark = all == null ? 0 : all.length();
        answerAtMark = answer.length();
    }

    void cutToMark() {
        answer.cutTo(answerAtMark);
        if (all != null) {
            all.cutTo(allAtMark);
        }
    }

    void handOver(RequestRow row, @Nullable AssistantReply wanted) {
        if (all != null) {
            row.escapedText = Arrays.copyOf(all.array(), all.length());
            all.release();
        }
        if (wanted != null) {
            wanted.setEscapedText(Arrays.copyOf(answer.array(), answer.length()));
            answer.release();
        }
    }
}

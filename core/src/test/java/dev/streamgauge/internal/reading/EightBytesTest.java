package dev.streamgauge.internal.reading;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EightBytesTest {
    private static void findsTheFirst(LongUnaryOperator search, IntPredicate isWanted, char usual) {
        Random random = new Random(1);
        byte[] bytes = new byte[8];
        for (int round = 0; round < 20_000; round++) {
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = (byte) (random.nextInt(3) == 0 ? random.nextInt() : usual);
            }
            int first = IntStream.range(0, 8)
                    .filter(i -> isWanted.test(bytes[i]))
                    .findFirst()
                    .orElse(8);

            assertThat(EightBytes.before(search.applyAsLong(EightBytes.at(ByteBuffer.wrap(bytes), 0))))
                    .isEqualTo(first);
        }
    }

    @Test
    void eachSearchFindsItsFirstByteWhateverTheNeighbours() {
        findsTheFirst(EightBytes::lineBreaks, each -> each == '\n' || each == '\r', 'a');
        findsTheFirst(EightBytes::specialInString, each -> each < ' ' || each == '"' || each == '\\', '#');
        findsTheFirst(EightBytes::nonDigits, each -> each < '0' || each > '9', '9');
    }

    @Test
    void aLiteralOfAnyLengthMatchesOnlyItsOwnBytes() {
        for (int length = 1; length < 100; length++) {
            byte[] bytes = new byte[length + 2];
            new Random(length).nextBytes(bytes);
            Literal literal = new Literal(bytes.clone(), 1, length + 1);
            ByteBuffer read = ByteBuffer.allocateDirect(bytes.length).put(bytes);

            assertThat(literal.endIn(read, 1, length + 1)).isEqualTo(length + 1);
            assertThat(literal.endIn(read, 1, length)).isEqualTo(-1);
            for (int changed = 1; changed <= length; changed++) {
                assertThat(literal.endIn(read.put(changed, (byte) ~bytes[changed]), 1, length + 2))
                        .isEqualTo(-1);
                read.put(changed, bytes[changed]);
            }
        }
    }
}

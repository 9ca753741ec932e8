package dev.streamgauge.internal.reading;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class EightBytesTest {
    @Test
    void everyByteIsJudgedAloneWhateverItsNeighbours() {
        Random random = new Random(1);
        byte[] bytes = new byte[8];
        for (int round = 0; round < 20_000; round++) {
            random.nextBytes(bytes);
            long word = ByteBuffer.wrap(bytes).getLong();
            long quotes = 0;
            for (byte each : bytes) {
                quotes = quotes << 8 | (each == '"' ? 0x80 : 0);
            }

            assertThat(EightBytes.equalTo(word, '"')).isEqualTo(quotes);
        }
        assertThat(LongStream.of(0x80L << 56, 0x8080, 0).mapToInt(EightBytes::before))
                .containsExactly(0, 6, 8);
    }
}

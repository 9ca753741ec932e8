package dev.streamgauge.junit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SkipPolicyTest {
    @ParameterizedTest
    @CsvSource({",,false", ",true,true", ",1,true", ",false,false", "false,true,false", "true,,true"})
    void aMissingGpuFailsOnACiMachineUnlessThePropertySaysOtherwise(String property, String ci, boolean fails) {
        assertThat(SkipPolicy.failsOnMissingRequirement(
                        Optional.ofNullable(property), ci == null ? Map.of() : Map.of("CI", ci)))
                .isEqualTo(fails);
    }
}

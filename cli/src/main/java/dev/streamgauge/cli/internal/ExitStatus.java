package dev.streamgauge.cli.internal;

import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.load.EndpointException;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import picocli.CommandLine;

/** Lists the exit statuses of the command, and maps verdicts and exceptions to them. */
public enum ExitStatus {
    SUCCEEDED(0, "passed"),

    /** The work ran and failed. */
    FAILED(1, "failed"),

    /** The arguments or an input file were invalid. */
    USAGE_ERROR(2, "was refused"),
    /** Nothing failed, but the evidence does not show that an objective or a gate holds. */
    UNDECIDED(3, "is undecided");

    public final int code;

    /** Words to follow "the run". */
    public final String outcome;

    ExitStatus(int code, String outcome) {
        this.code = code;
        this.outcome = outcome;
    }

    public static ExitStatus of(Verdicts verdicts) {
        if (verdicts.isUndecided()) {
            return UNDECIDED;
        }
        return verdicts.passed() ? SUCCEEDED : FAILED;
    }

    public static ExitStatus of(Exception error) {
        if (error instanceof EndpointException refused) {
            return refused.isUnavailable() ? FAILED : USAGE_ERROR;
        }
        boolean isBadCall = error instanceof CommandLine.ParameterException
                || error instanceof IllegalArgumentException
                || error instanceof WorkloadException
                || error instanceof IOException;
        return isBadCall ? USAGE_ERROR : FAILED;
    }

    /** Returns this status if the command's other work, such as saving a file, succeeded, or else {@link #FAILED}. */
    public ExitStatus provided(boolean restSucceeded) {
        return restSucceeded ? this : FAILED;
    }
}

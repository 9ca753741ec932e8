package dev.streamgauge.cli.internal;

import dev.streamgauge.internal.folder.Verdicts;
import dev.streamgauge.load.EndpointException;
import dev.streamgauge.workload.WorkloadException;
import java.io.IOException;
import picocli.CommandLine;

/** Every status with which a command can end, and the one place where verdicts and errors become one. */
public enum ExitStatus {
    SUCCEEDED(0),

    /** The work ran and failed. */
    FAILED(1),

    /** A bad call or a bad file. */
    BAD_CALL(2);

    public final int code;

    ExitStatus(int code) {
        this.code = code;
    }

    public static ExitStatus of(Verdicts verdicts) {
        return verdicts.passed() ? SUCCEEDED : FAILED;
    }

    public static ExitStatus of(Exception error) {
        if (error instanceof EndpointException refused) {
            return refused.isUnavailable() ? FAILED : BAD_CALL;
        }
        boolean isBadCall = error instanceof CommandLine.ParameterException
                || error instanceof IllegalArgumentException
                || error instanceof WorkloadException
                || error instanceof IOException;
        return isBadCall ? BAD_CALL : FAILED;
    }

    /** Something else that the command had to do, such as saving a file, can still fail it. */
    public ExitStatus provided(boolean restSucceeded) {
        return restSucceeded ? this : FAILED;
    }
}

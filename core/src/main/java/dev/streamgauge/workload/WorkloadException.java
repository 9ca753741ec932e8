package dev.streamgauge.workload;

/** A workload cannot be prepared: its dataset or tokenizer is missing or malformed, or its settings conflict. */
public final class WorkloadException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The message should name the setting or the place in the file, the value and the fix. */
    public WorkloadException(String message) {
        super(message);
    }

    /** The message should name the setting or the place in the file, the value and the fix. */
    public WorkloadException(String message, Throwable cause) {
        super(message, cause);
    }
}

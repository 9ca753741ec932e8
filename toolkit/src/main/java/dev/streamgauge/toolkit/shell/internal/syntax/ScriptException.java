package dev.streamgauge.toolkit.shell.internal.syntax;

/** Says why a script cannot be parsed or interpreted, and at which line. */
public final class ScriptException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public final int line;

    /** This is true if giving the script a variable or an argument may fix the error. */
    public final boolean needsValue;

    public ScriptException(int line, String why) {
        this(line, why, false);
    }

    public ScriptException(int line, String why, boolean needsValue) {
        // The parser may throw this for every line of prose, so it records no stack trace.
        super(why, null, false, false);
        this.line = line;
        this.needsValue = needsValue;
    }
}

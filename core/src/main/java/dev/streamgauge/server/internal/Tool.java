package dev.streamgauge.server.internal;

import java.util.List;

/** A program that runs to its end, in an engine's stead. It is installed beside the engine, if there is one. */
public record Tool(String name, List<String> program) implements Engine {
    @Override
    public int usualPort() {
        return 0;
    }

    @Override
    public void write(Launch launch) {}

    @Override
    public int gpus(Launch launch) {
        return 0;
    }
}

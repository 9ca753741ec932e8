package dev.streamgauge.toolkit.vllm.internal;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Declares the flags with which several machines each send a share of one load. */
public final class ShardFlags {
    @Option(
            names = "--shard",
            paramLabel = "I/N",
            description =
                    "Send every Nth request from the Ith, starting with the other shards. auto reads Slurm's or Kubernetes's variables.")
    public @Nullable String shard;

    @Option(
            names = "--start-at",
            paramLabel = "INSTANT",
            description = "Start then, such as 2026-01-31T12:00:00Z, in place of meeting in the --out folder.")
    public @Nullable String startAt;

    @Option(
            names = "--shard-timeout",
            paramLabel = "TIME",
            description = "How long a shard waits for the others. Default 10m.")
    public String shardTimeout = "10m";
}

package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What this system offers for keeping track of processes.
 *
 * @param newGroup a prefix that makes a program the leader of a new session and keeps its pid; empty if there is none
 * @param prlimit the tool that sets a {@link LimitMark}, where that works
 */
record Platform(ProcessTable table, List<String> newGroup, Optional<Path> prlimit) {
    /** The system property with which tests on Linux do without what a Mac lacks. */
    static final String MAC_PROPERTY = "agentbridge.imitateMac";

    static final boolean IMITATES_MAC = Boolean.getBoolean(MAC_PROPERTY);

    private static final String PERL_SETSID = "use POSIX (); POSIX::setsid(); exec {$ARGV[0]} @ARGV;"
            + " print STDERR qq(Can't run $ARGV[0]: $!\\n); exit 127";

    static Platform detect(Environment environment) {
        if (OperatingSystem.WINDOWS) {
            return new Platform(JobObjectTable.orLastResort(), List.of(), Optional.empty());
        }
        ProcessTable table = ProcessTable.detect();
        if (IMITATES_MAC) {
            return new Platform(table, perlGroup(environment), Optional.empty());
        }
        List<String> newGroup = Executables.system("setsid", environment)
                .map(setsid -> List.of(setsid.toString()))
                .orElseGet(() -> perlGroup(environment));
        return new Platform(
                table, newGroup, Executables.system("prlimit", environment).filter(LimitMark::works));
    }

    /** For macOS, which has no {@code setsid} program. Under -t, Perl ignores the PERL5OPT and PERL5LIB that it hands on. */
    static List<String> perlGroup(Environment environment) {
        return Executables.system("perl", environment)
                .map(perl -> List.of(perl.toString(), "-t", "-X", "-e", PERL_SETSID, "--"))
                .orElse(List.of());
    }
}

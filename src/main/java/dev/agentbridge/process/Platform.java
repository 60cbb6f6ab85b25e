package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What this system offers for keeping track of processes.
 *
 * @param newGroup the words to put before a command so that its program leads a new POSIX session, or empty if the
 *     system has no way to do that. The wrapper execs the program, so the pid stays the same
 * @param prlimit the tool that sets a {@link LimitMark}, if that works here
 */
record Platform(ProcessTable table, List<String> newGroup, Optional<Path> prlimit) {
    /** Tests on Linux set this system property to run without the features that a Mac lacks. */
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

    /**
     * Starts the new session with Perl, because macOS has no {@code setsid} program. With -t, Perl itself ignores
     * PERL5OPT and PERL5LIB, but still passes them on to the program.
     */
    static List<String> perlGroup(Environment environment) {
        return Executables.system("perl", environment)
                .map(perl -> List.of(perl.toString(), "-t", "-X", "-e", PERL_SETSID, "--"))
                .orElse(List.of());
    }
}

package dev.agentbridge.cli.setup;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.Report;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Version;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.install.Hosts;
import dev.agentbridge.json.Json;
import dev.agentbridge.process.JavaProgram;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description = {
            "Check the set-up; spends no tokens.",
            "Each problem comes with its fix. Warnings leave the exit code at 0."
        },
        footer = {"  agent-bridge doctor", "  agent-bridge doctor --json"})
public final class DoctorCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Option(names = "--json", description = "Print one JSON object.")
    private boolean json;

    public DoctorCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException {
        Environment environment = invocation.environment();
        Bridge bridge = invocation.bridge();
        List<Finding> findings = new ArrayList<>();
        findings.add(Finding.ok("java", System.getProperty("java.version") + " at " + JavaProgram.home()));
        findings.add(RuntimeChecks.git(environment));
        try (ProcessRunner processes = new ProcessRunner(environment)) {
            Hosts hosts = new Hosts(invocation.vendors(), invocation.layout(), processes);
            findings.addAll(new PlanChecks(invocation, processes, hosts).check());
            RuntimeChecks.depthGuard(environment).ifPresent(findings::add);
            findings.addAll(hosts.check());
            DirectoryChecks here = new DirectoryChecks(invocation, processes, environment.workingDirectory());
            findings.addAll(here.refusals());
            findings.addAll(here.confinedWrites());
            findings.addAll(here.confinedChecks());
        }
        findings.addAll(RuntimeChecks.settingsAndLog(environment, bridge));

        boolean ok = findings.stream().noneMatch(finding -> finding.level() == Finding.Level.FAILED);
        if (json) {
            invocation.out().println(toJson(ok, findings).toPrettyString());
        } else {
            findings.forEach(new Report(invocation));
        }
        return ok ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private static ObjectNode toJson(boolean ok, List<Finding> findings) {
        ObjectNode result = Json.object().put("ok", ok).put("version", Version.NUMBER);
        ArrayNode checks = result.putArray("checks");
        for (Finding finding : findings) {
            checks.addObject()
                    .put("name", finding.subject())
                    .put("status", finding.level().name().toLowerCase(Locale.ROOT))
                    .put("detail", finding.detail())
                    .put("fix", finding.fix());
        }
        return result;
    }
}

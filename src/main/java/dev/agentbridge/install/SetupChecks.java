package dev.agentbridge.install;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.store.InstallRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Looks at what is installed, and changes nothing. */
public final class SetupChecks {
    private final Layout layout;

    public SetupChecks(Layout layout) {
        this.layout = layout;
    }

    /** A client that isn't on this machine is left out. */
    public List<Finding> run() throws IOException {
        Environment environment = layout.environment();
        InstallRecord record = new InstallRecord(layout.recordFile());
        Clis clis = Clis.find(environment, record);
        Optional<Path> repository = Repositories.projectRoot(layout.workingDirectory(), environment.userHome());
        List<Finding> findings =
                new ArrayList<>(List.of(Step.attempt("launcher", reinstall(), () -> launcher(record))));
        if (clis.claude().isPresent()) {
            Path project = repository.orElse(layout.workingDirectory()).resolve(".claude");
            findings.add(registration(ClaudeRegistration.SUBJECT, layout.claudeServers()));
            findings.add(text(RoutingText.SUBAGENT, layout.subagent()));
            findings.add(PermissionRules.check(List.of(
                    layout.claudeSettings(),
                    project.resolve("settings.json"),
                    project.resolve("settings.local.json"))));
        }
        if (clis.hasCursor(layout)) {
            findings.add(registration(CursorRegistration.SUBJECT, Layout.cursorServers(environment.userHome())));
            findings.add(text(RoutingText.RULE, Layout.cursorRule(environment.userHome())));
            repository.map(this::repository).ifPresent(findings::add);
        }
        return findings;
    }

    private Finding launcher(InstallRecord record) throws IOException {
        if (!isInstalled()) {
            throw new Refusal("not installed under " + layout.state());
        }
        return ClassArchive.isCurrent(layout, record)
                ? Finding.ok("launcher", layout.launcher().toString())
                : Finding.warning(
                        "launcher", "it has no class archive for this Java, so it starts slowly", reinstall());
    }

    private Finding registration(String subject, Path file) {
        return Step.attempt(subject, "Mend that file. " + reinstall(), () -> {
            JsonNode entry = ServerEntry.in(JsonFile.read(file));
            if (entry.isMissingNode()) {
                return Finding.failed(subject, "no entry in " + file, reinstall());
            }
            return new ServerEntry(layout.launcher()).isOurs(entry)
                    ? Finding.ok(subject, "registered in " + file)
                    : Finding.warning(
                            subject, "the entry in " + file + " doesn't start the installed launcher", reinstall());
        });
    }

    private Finding text(RoutingText text, Path file) {
        return Files.isRegularFile(file)
                ? Finding.ok(text.subject(), file.toString())
                : Finding.failed(text.subject(), file + " is missing", reinstall());
    }

    private Finding repository(Path root) {
        return Files.exists(Layout.cursorRule(root))
                ? Finding.ok("repository", root + " has the rule")
                : Finding.warning(
                        "repository",
                        root + " has no rule, and Cursor may not load the global one",
                        "Run " + layout.command("init"));
    }

    private boolean isInstalled() {
        return Files.isExecutable(layout.launcher()) && Files.exists(layout.jar());
    }

    /** The clone may be long gone. */
    private String reinstall() {
        return isInstalled()
                ? "Run " + layout.command("install")
                : "Run ./install.sh, or `java -jar bridge.jar install`.";
    }
}

package dev.agentbridge;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.agentbridge.agents.AgentRunner;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.admit.Disclosed;
import dev.agentbridge.core.admit.Disclosure;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.store.ChatStore;
import dev.agentbridge.store.OpenWrites;
import dev.agentbridge.store.RequestRecord;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.store.stats.Stats;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.tree.ObjectStore;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String ROOT = "dev.agentbridge";

    /** From the top down. Packages in one row don't know each other. */
    private static final List<List<String>> LAYERS = List.of(
            List.of(""),
            List.of("cli"),
            List.of("mcp", "acp", "proxy"),
            List.of("core", "install"),
            List.of("agents", "workspace"),
            List.of("store", "process"),
            List.of("config", "rpc"),
            List.of("secret", "disk", "json"),
            List.of("text"),
            List.of("model"));

    private static final JavaClasses SOURCE = new ClassFileImporter()
            .importUrl(Wiring.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void importsOnlyPointDown() {
        List<String> upward = SOURCE.stream()
                .flatMap(source -> source.getDirectDependenciesFromSelf().stream())
                .filter(use -> use.getTargetClass().getPackageName().startsWith(ROOT))
                .filter(use -> !area(use.getOriginClass()).equals(area(use.getTargetClass())))
                .filter(use -> layer(use.getTargetClass()) <= layer(use.getOriginClass()))
                .map(Object::toString)
                .toList();

        assertThat(SOURCE).hasSizeGreaterThan(100);
        assertThat(upward).isEmpty();
    }

    @Test
    void onlyTheWiringImportsAVendor() {
        for (String vendor : List.of("..agents.claude..", "..agents.codex..", "..agents.cursor..")) {
            noClasses()
                    .that()
                    .resideOutsideOfPackages(ROOT, vendor)
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(vendor)
                    .check(SOURCE);
        }
    }

    @Test
    void onlyTheProcessPackageStartsProcesses() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".process..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(ProcessBuilder.class)
                .check(SOURCE);
    }

    /** On two cores that pool has one thread, which a walk of the workspace may hold while it waits for a program. */
    @Test
    void nothingWaitsForTheCommonPool() {
        noClasses()
                .should()
                .callMethod(Process.class, "onExit")
                .orShould()
                .callMethod(ProcessHandle.class, "onExit")
                .orShould()
                .callMethod(CompletableFuture.class, "supplyAsync", Supplier.class)
                .orShould()
                .callMethod(CompletableFuture.class, "runAsync", Runnable.class)
                .check(SOURCE);
    }

    @Test
    void onlyEntryPointsTouchTheProcessItself() {
        List<String> entryPoints = SOURCE.stream()
                .filter(type -> type.tryGetMethod("main", String[].class).isPresent())
                .map(JavaClass::getName)
                .toList();
        noClasses()
                .that()
                .haveNameNotMatching(String.join("|", entryPoints))
                .should()
                .callMethod(System.class, "getenv")
                .orShould()
                .callMethod(System.class, "getenv", String.class)
                .orShould()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .accessField(System.class, "out")
                .orShould()
                .accessField(System.class, "in")
                .check(SOURCE);
    }

    @Test
    void librariesStayWhereTheyBelong() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".mcp..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("reactor..", "io.modelcontextprotocol..")
                .check(SOURCE);
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".cli..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("picocli..")
                .check(SOURCE);
        classes()
                .that()
                .resideInAPackage(ROOT + ".model")
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage("java..", "org.jspecify..", ROOT + ".model"))
                .check(SOURCE);
    }

    @Test
    void thePartsOfTheCoreOnlyPointDown() {
        assertRowsPointDown("core", "core.queue", "core.handoff", "core.run", "core.plans", "core.admit", "core.job");
    }

    @Test
    void thePartsOfTheWorkspaceOnlyPointDown() {
        assertRowsPointDown(
                "workspace",
                "workspace.copy",
                "workspace.undo",
                "workspace.recording",
                "workspace.history",
                "workspace.git",
                "workspace.tree");
    }

    @Test
    void theGroupsOfCommandsOnlyPointDown() {
        assertRowsPointDown("cli", "cli.plugin", "cli.jobs cli.setup cli.usage", "cli.setup.selftest", "cli.terminal");
    }

    /** These packages have public types only so that the other parts of the workspace package can use them. */
    @Test
    void theInsidesOfTheWorkspaceStayThere() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".workspace..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..workspace.undo", "..workspace.history", "..workspace.git", "..workspace.tree")
                .check(SOURCE);
    }

    /** An agent starts only on a {@code Disclosed}, and this keeps gathered text from getting into one another way. */
    @Test
    void onlyDisclosureReadsWhatWasGathered() {
        noClasses()
                .that()
                // A stored request only carries such text to another process, where it is gathered text again.
                .doNotBelongToAnyOf(Disclosure.class, Gathered.class, RequestRecord.class)
                .should()
                .accessTargetWhere(target(name("text")).and(targetOwner(assignableTo(Gathered.class))))
                .orShould()
                .accessTargetWhere(target(name("after")).and(targetOwner(assignableTo(ConversationCollector.class))))
                .orShould()
                .callConstructor(Disclosed.class, Brief.class)
                .check(SOURCE);
        noClasses()
                .that()
                .doNotHaveSimpleName("ChangeReporter")
                .should()
                .callMethod(RunningJob.class, "storeChanges", Changes.class)
                .check(SOURCE);
        noClasses()
                .that()
                .doNotBelongToAnyOf(Bridge.class, AgentRunner.class)
                .should()
                .accessTargetWhere(targetOwner(assignableTo(AgentRunner.class)))
                .check(SOURCE);
    }

    @Test
    void onlyLockedResultKnowsTheStagesOfAResult() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(WriteRecord.class)
                .and()
                .haveNameNotMatching(".*\\.LockedResult(\\$.*)?")
                .should()
                .accessTargetWhere(targetOwner(assignableTo(WriteRecord.Stage.class))
                        .and(target(nameMatching("HELD|LANDING|DISCARDED|BRANCHED"))))
                .check(SOURCE);
    }

    @Test
    void onlyALockedStoreGivesAccessToItsObjects() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(LockedStore.class)
                .should()
                .callConstructor(ObjectStore.class, Path.class)
                .check(SOURCE);
    }

    /**
     * Two stores hold only one door's own state: an editor's chats and the proxy's open writes. The core gives it
     * those.
     */
    @Test
    void noDoorOpensAStore() {
        String[] doors = {ROOT + ".cli..", ROOT + ".mcp..", ROOT + ".acp..", ROOT + ".proxy.."};
        noClasses()
                .that()
                .resideInAnyPackage(doors)
                .should()
                .dependOnClassesThat()
                .haveNameMatching(".*\\.((?!Chat)\\w+Store|CallLog)")
                .orShould()
                .callConstructor(ChatStore.class, Path.class)
                .orShould()
                .callConstructor(OpenWrites.class, Path.class)
                .orShould()
                .callMethod(Stats.class, "read", Path.class, Instant.class, ZoneId.class)
                .check(SOURCE);
    }

    /** Code that compares with a file's own times is left out: those come from the system's clock. */
    @Test
    void decisionsGoByTheInjectedClock() {
        noClasses()
                .that()
                .resideInAnyPackage(ROOT + ".core..", ROOT + ".acp", ROOT + ".mcp..", ROOT + ".agents.*")
                .should()
                .callMethod(Instant.class, "now")
                .check(SOURCE);
    }

    /**
     * Each row names one or more packages, which may use only those of later rows. The first row is the parent of the
     * others, and a package inside it that no row names fails the check.
     */
    private static void assertRowsPointDown(String... rows) {
        Map<String, Integer> rowOf = new HashMap<>();
        for (int row = 0; row < rows.length; row++) {
            for (String name : rows[row].split(" ", -1)) {
                rowOf.put(ROOT + "." + name, row);
            }
        }
        List<JavaClass> inside =
                SOURCE.stream().filter(type -> area(type).equals(rows[0])).toList();
        assertThat(inside.stream().map(JavaClass::getPackageName).distinct())
                .containsExactlyInAnyOrderElementsOf(rowOf.keySet());
        assertThat(inside.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> {
                            String from = use.getOriginClass().getPackageName();
                            String to = use.getTargetClass().getPackageName();
                            return !from.equals(to) && rowOf.containsKey(to) && rowOf.get(to) <= rowOf.get(from);
                        })
                        .map(Object::toString))
                .isEmpty();
    }

    private static String area(JavaClass type) {
        return (type.getPackageName() + "..").substring(ROOT.length() + 1).split("\\.", -1)[0];
    }

    private static int layer(JavaClass type) {
        return IntStream.range(0, LAYERS.size())
                .filter(row -> LAYERS.get(row).contains(area(type)))
                .findFirst()
                .orElseThrow(() -> new AssertionError(type + " is in no layer"));
    }
}

package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.stream.CliReport;
import dev.agentbridge.agents.stream.CliReport.Failed;
import dev.agentbridge.agents.stream.ResetTime;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Status;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the failures that Cursor's CLI reports only as text. It classifies what the CLI wrote, never what the
 * model wrote.
 */
record CursorFailures(String agent, String howToLogIn, Clock clock) {
    static final List<String> NOTICES = List.of("Upgrade your plan to continue.", "Add a payment method to continue.");

    private static final List<String> ERROR_NAMES =
            List.of("RetriableError", "NonRetriableError", "ConnectError", "ActionRequiredError");

    /** The prefixes of the CLI's own errors, when it prints them as if they were the model's message. */
    static final List<String> ERRORS = ERROR_NAMES.stream()
            .flatMap(name -> Stream.of("Error: " + name + ":", name + ":"))
            .toList();

    private static final int NOTICE_CHARS = 4000;

    /**
     * Classifies a run that had no successful result. {@code error} is the text of an error event, if there was one.
     */
    CliReport explain(@Nullable String error, String diagnostics, Transcript transcript) {
        String said = (Objects.requireNonNullElse(error, "") + "\n" + diagnostics).strip();
        Optional<Failed> known = recognise(said);
        if (known.isPresent()) {
            if (known.get().status() == Status.USAGE_LIMIT) {
                transcript.ending().limitResetsAt(ResetTime.in(said, clock.instant()));
            }
            return known.get();
        }
        if (!transcript.hasStarted() && said.contains("unknown option '" + CursorAgent.BACKGROUND_WAIT)) {
            return new CliReport.FalseStart(agent + " said:\n" + TerminalText.ends(said), CursorAgent.BACKGROUND_WAIT);
        }
        if (!transcript.hasStarted() && Words.CONFIG_RACE.matcher(said).find()) {
            return new CliReport.FalseStart(agent + " could not save its settings:\n" + TerminalText.ends(said));
        }
        return error == null ? new CliReport.Unfinished() : failed(Status.FAILED, "reported an error.", said);
    }

    Optional<Failed> recognise(String said) {
        Matcher demand = Words.DEMAND.matcher(said);
        String demanded = demand.find() ? demand.group() : "";
        if (Words.LIMIT.matcher(said).find() || meansLimit(demanded)) {
            return Optional.of(Failed.atLimit(agent, said));
        }
        if (Words.LOGIN.matcher(said).find() || Words.SIGN_IN.matcher(demanded).find()) {
            return Optional.of(failed(Status.AUTH_REQUIRED, "is not logged in. " + howToLogIn, said));
        }
        if (said.contains("Workspace Trust Required")) {
            return Optional.of(failed(Status.FAILED, "did nothing, because it does not trust the workspace.", said));
        }
        if (said.contains("Cannot use this model")) {
            return Optional.of(
                    failed(Status.FAILED, "does not offer that model. Choose an id from its model list.", said));
        }
        return demanded.isEmpty()
                ? Optional.empty()
                : Optional.of(failed(Status.FAILED, Advice.USER_MUST_ACT.toString(), said));
    }

    /**
     * True if the limit clearly applies to the whole plan. In doubt it counts as one model's limit, since trying
     * another model costs only one more start of the CLI.
     */
    static boolean coversWholePlan(String said) {
        return Words.WHOLE_PLAN.matcher(said).find()
                && !Words.ONE_MODEL.matcher(said).find();
    }

    /**
     * Returns the failure that a successful run reported in place of an answer, if any. The CLI prints some failures as
     * the last message, or as that message's last paragraph.
     */
    Optional<CliReport> inPlaceOfAnswer(Transcript transcript) {
        String ending = transcript.answer().ending(NOTICE_CHARS);
        String notice = ending.strip();
        int start = 0;
        if (!NOTICES.contains(notice) && !NOTICES.contains(notice + ".")) {
            start = ERRORS.stream().anyMatch(ending::contains) ? startOfError(ending) : -1;
        }
        if (start < 0) {
            return Optional.empty();
        }
        if (start == 0) {
            transcript.dropNotice();
        } else {
            transcript.answer().dropEnding(ending.length() - start);
        }
        return Optional.of(explain(ending.substring(start).strip(), "", transcript));
    }

    /**
     * Returns where the CLI's error starts in the text. Returns -1 if there is none, or if the words before it show
     * that the model is only quoting an error.
     */
    private static int startOfError(String ending) {
        Matcher error = Words.LAST_ERROR.matcher(ending);
        if (!error.find()) {
            return -1;
        }
        String before = ending.substring(0, error.start()).strip();
        return before.endsWith(":") || ERROR_NAMES.stream().anyMatch(before::contains) ? -1 : error.start();
    }

    private Failed failed(Status status, String what, String said) {
        return new Failed(status, agent + " " + what + (said.isEmpty() ? "" : " It said:\n" + TerminalText.ends(said)));
    }

    private static boolean meansLimit(String demand) {
        return Words.ALLOWANCE.matcher(demand).find()
                && Words.SPENT.matcher(demand).find()
                && !Words.OTHER_LIMIT.matcher(demand).find();
    }

    /** The patterns are in a class of their own so that they are compiled only when a run first needs them. */
    private static final class Words {
        static final Pattern LIMIT = Pattern.compile(
                "(?i)(hit|reached) your [\\w -]{0,30}(usage|requests|spend) limit|you.re out of usage|insufficient_quota"
                        + "|usage limit (reached|exceeded)|upgrade your plan to continue|add a payment method to continue");
        /**
         * Cursor's service writes the text after this name, and uses the same name for limits, logins, payments and
         * settings.
         */
        static final Pattern DEMAND = Pattern.compile("(?s)ActionRequiredError.{0,600}");

        static final Pattern ALLOWANCE =
                Pattern.compile("(?i)\\b(usage|quota|allowance|credits|balance|budget|requests|limit|cap)s?\\b");
        static final Pattern SPENT = Pattern.compile(
                "(?i)\\b(hit|reached|exceed|exhaust|deplet|(?<!be )used|spent|out of|r[au]n out|no more|insufficient|too low"
                        + "|(no|0|zero|any) [\\w -]{0,30}(left|remaining)|(left|remaining):? \\$?0|(not|n.t) (included|covered)|resets?\\b(?! your)"
                        + "|(at|over|past|above) (your|its|their|the) [\\w -]{0,30}(limit|cap|quota|budget|allowance)\\b)");
        /**
         * Matches limits that are not usage limits, such as a rate limit. A rate limit that mentions a week, a month or
         * a quota does count as a usage limit.
         */
        static final Pattern OTHER_LIMIT = Pattern.compile(
                "(?is)^(?!.*(week|month|quota)).*(rate.?limit|too many)|too many (?!requests)|context (window|length|limit)|(size|device|seat) limit");

        static final Pattern WHOLE_PLAN =
                Pattern.compile("(?i)\\bweek|all models|(plan|account|team)(.s)? (usage|limit)");
        static final Pattern ONE_MODEL = Pattern.compile(
                "(?i)(not|n.t) (included|covered)|(this|that|another|different) model|limit (reached )?for (?!th|your)"
                        + "|switch (model|to (?!(an? |the )?(pro|ultra|teams?|business|enterprise|\\w+ (plan|tier))\\b))"
                        + "|\\b(opus|sonnet|haiku|fable|gpt|gemini|grok|composer|premium)\\b");
        static final Pattern SIGN_IN = Pattern.compile("(?i)\\b(log(ged)?|sign(ed)?)[ -]?(in|out)\\b|authenticat");
        static final Pattern LOGIN = Pattern.compile(
                "(?im)Error: Authentication required|^Authentication required"
                        + "|API key is invalid|^Not logged in|agent login' first|LocalProviderError: Unauthorized|\\[unauthenticated]");

        static final Pattern CONFIG_RACE = Pattern.compile("(ENOENT|EPERM|EBUSY).{0,1000}cli-config\\.json");

        /**
         * Matches a last paragraph that consists of one error line and its stack trace. An error's name without
         * "Error:" before it, and with a lower-case letter after it, is treated as the start of the model's own
         * sentence.
         */
        static final Pattern LAST_ERROR =
                Pattern.compile("(\\A\\s*|\\n\\n)(Error: (%1$s):|(%1$s): (?![a-z])).*+(\\R\\h+at .*+)*+\\s*\\z"
                        .formatted(String.join("|", ERROR_NAMES)));

        private Words() {}
    }
}

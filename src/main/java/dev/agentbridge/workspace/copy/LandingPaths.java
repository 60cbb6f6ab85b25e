package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.model.Relocation;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes the copy's path out of the two sides of a result. The side before the job becomes what the workspace held, and
 * not what {@link Repointing} made of it. The side after the job gets the workspace's path wherever that is safe.
 */
final class LandingPaths {
    /** Python reads each line of these as one path, so a space in it does no harm. */
    private static final Pattern PATH_LISTS = Pattern.compile("pyvenv\\.cfg|.*\\.(pth|egg-link)");

    /** A larger file is only searched, since it would have to be held in memory several times over. */
    private static final int LARGEST_REWRITTEN = 16 << 20;

    private final Relocation places;
    private final ObjectStore objects;

    /**
     * The name of the folder that holds the copy. It is unique and plain, so it shows the copy's path however the rest
     * of that is quoted, escaped or encoded.
     */
    private final String mark;

    /**
     * Both sides of a result.
     *
     * @param namingCopy the files in which the copy's path could not be replaced with the workspace's
     */
    record Sides(Snapshot before, Snapshot after, Set<BytePath> namingCopy) {}

    private record Translated(String id, boolean namesCopy) {}

    LandingPaths(Relocation places, ObjectStore objects) {
        this.places = places;
        this.objects = objects;
        this.mark =
                String.valueOf(Objects.requireNonNull(places.copy().getParent()).getFileName());
    }

    Sides of(Snapshot before, Snapshot after) throws IOException {
        Map<BytePath, Entry> earlier = new HashMap<>();
        // The workspace's content for each content that the fill made. A renamed link or script is found by this.
        Map<String, String> sources = new HashMap<>();
        for (BytePath name : before.names(Entry::hasContent)) {
            Entry entry = Objects.requireNonNull(before.get(name));
            if (entry.kind() == Entry.Kind.LINK || Repointing.holdsInstalledPaths(name.in(places.original()))) {
                Optional<String> source = Repointing.sourceOf(name, entry, objects, places);
                String id = source.isPresent()
                        ? source.get()
                        : translate(entry, true).id();
                if (!id.equals(entry.id())) {
                    earlier.put(name, withContent(entry, id));
                    sources.put(entry.id(), id);
                }
            }
        }
        Map<BytePath, Entry> later = new HashMap<>();
        Set<BytePath> namingCopy = new TreeSet<>();
        for (BytePath name : after.names(Entry::hasContent)) {
            Entry entry = Objects.requireNonNull(after.get(name));
            String source = sources.get(entry.id());
            boolean needsNoQuoting = entry.kind() == Entry.Kind.LINK
                    || earlier.containsKey(name)
                    || PATH_LISTS.matcher(name.last().bytes()).matches();
            Translated translated = source == null ? translate(entry, needsNoQuoting) : new Translated(source, false);
            if (!translated.id().equals(entry.id())) {
                later.put(name, withContent(entry, translated.id()));
            }
            if (translated.namesCopy()) {
                namingCopy.add(name);
            }
        }
        return new Sides(new Snapshot(earlier).over(before), new Snapshot(later).over(after), namingCopy);
    }

    private Translated translate(Entry entry, boolean needsNoQuoting) throws IOException {
        Search search = new Search();
        objects.copy(entry.id(), search);
        if (!search.found || !search.isRewritable) {
            return new Translated(entry.id(), search.found);
        }
        byte[] bytes = search.content.toByteArray();
        // Latin-1 reads any bytes and writes them back unchanged, but we can't know how else to spell an accent there.
        Charset charset = Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes) ? UTF_8 : ISO_8859_1;
        String text = withUrlsInOriginal(new String(bytes, charset));
        boolean canSpell = charset.equals(UTF_8) || places.original().toString().matches("\\p{ASCII}*");
        if (canSpell && (needsNoQuoting || places.isSafeInOriginal(text))) {
            text = places.inOriginal(text);
        }
        return new Translated(objects.addBlob(text.getBytes(charset)), text.contains(mark));
    }

    private String withUrlsInOriginal(String text) {
        String copy = percentEncoded(places.copy());
        // A path that has nothing to encode is known to be in a URL only by the scheme before it.
        String before = copy.contains("%") ? "(?<![\\w.~%-])" : "(?<=file:///?)";
        return text.replaceAll(
                before + Pattern.quote(copy) + "(?!\\.?[\\w%-])",
                Matcher.quoteReplacement(percentEncoded(places.original())));
    }

    private static String percentEncoded(Path path) {
        return Pattern.compile("[^\\w./:~-]")
                .matcher(BytePath.of(path).bytes())
                .replaceAll(special -> "%%%02X".formatted((int) special.group().charAt(0)));
    }

    private static Entry withContent(Entry entry, String id) {
        return new Entry(entry.kind(), entry.mode(), id, 0, entry.withheld());
    }

    /** Looks for the mark in the bytes that are written to it, and keeps them while they may be text of a fair size. */
    private final class Search extends OutputStream {
        private final ByteArrayOutputStream content = new ByteArrayOutputStream();
        private boolean found;
        private boolean isRewritable = true;
        private String tail = "";

        @Override
        public void write(int oneByte) {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            String chunk = new String(bytes, offset, length, ISO_8859_1);
            isRewritable &= chunk.indexOf(0) < 0 && content.size() + length <= LARGEST_REWRITTEN;
            if (isRewritable) {
                content.write(bytes, offset, length);
            }
            if (!found) {
                // Without its zero bytes, the mark reads the same in UTF-16 and UTF-32.
                String text = tail + chunk.replace("\0", "");
                found = text.contains(mark);
                tail = text.substring(Math.max(0, text.length() - mark.length()));
            }
        }
    }
}

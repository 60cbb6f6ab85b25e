package dev.agentbridge.disk;

import com.sun.security.auth.module.NTSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryFlag;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Windows has access lists in place of modes, and a new file inherits its directory's. */
public final class WindowsAccess {
    private WindowsAccess() {}

    /** Gives this user alone access to a file, or to a directory and all that is later made in it. Elsewhere, nothing. */
    public static Path restrict(Path path) {
        if (!OperatingSystem.WINDOWS) {
            return path;
        }
        try {
            // Not the file's owner, which in an elevated shell is the group of administrators.
            // NTSystem would garble a user's name outside ASCII.
            String user = new NTSystem().getDomain() + "\\" + System.getProperty("user.name");
            AclEntry.Builder entry = AclEntry.newBuilder()
                    .setType(AclEntryType.ALLOW)
                    .setPermissions(AclEntryPermission.values())
                    .setPrincipal(
                            path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(user));
            if (Files.isDirectory(path)) {
                entry.setFlags(AclEntryFlag.FILE_INHERIT, AclEntryFlag.DIRECTORY_INHERIT);
            }
            Files.setAttribute(path, "acl:acl", List.of(entry.build()));
        } catch (IOException | LinkageError e) {
            LoggerFactory.getLogger(WindowsAccess.class)
                    .warn("{} keeps the access that it inherited: {}", path, e.toString());
        }
        return path;
    }
}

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

/**
 * Makes files private on Windows, which has access lists instead of modes. A new file inherits its directory's list.
 */
public final class WindowsAccess {
    private WindowsAccess() {}

    /**
     * Gives only this user access to a file, or to a directory and all that is later created in it. Does nothing on
     * other systems.
     */
    public static Path restrict(Path path) {
        if (!OperatingSystem.WINDOWS) {
            return path;
        }
        try {
            // We can't use the file's owner, because in an elevated shell that is the Administrators group.
            // The name comes from user.name, because NTSystem garbles a name that is not ASCII.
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
                    .warn(
                            "Can't make {} private, so it keeps the permissions that it inherited: {}",
                            path,
                            e.toString());
        }
        return path;
    }
}

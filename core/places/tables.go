package places

// Paths are in lower case. A space within a name is written *.

// macPrivate is where macOS really keeps /tmp, /var and /etc.
const macPrivate = "/private"

const (
	beamFolders  = "/etc/beam /private/etc/beam /library/application*support/beam */.beam"
	beamPrograms = "beam beam-hook beam-tray"
	gitHooks     = "*/.git/hooks/*"

	tempFolders  = "/tmp /var/tmp /var/folders /dev/shm"
	systemCaches = "/var/cache /var/lib/apt/lists"
	disks        = "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/mapper/* " +
		"/dev/md* /dev/dm-* /dev/root /dev/mem /dev/vg*/* /dev/block/*"
	vitalFolders  = "/bin /boot /etc /home /lib /lib64 /sbin /usr /usr/bin /usr/lib /var /var/lib /users /system /library /applications"
	systemFolders = "/bin /boot /etc /lib /lib32 /lib64 /nix /opt /proc /run /sbin /snap /sys /usr /var " +
		"/system /library /applications"
	systemStartup = "/etc/cron* /etc/anacrontab /var/spool/cron /etc/systemd /lib/systemd/system /usr/lib/systemd/system " +
		"/etc/init.d /etc/rc.local /etc/profile /etc/profile.d /etc/bash.bashrc /etc/bashrc /etc/zsh /etc/zshrc /etc/environment " +
		"/etc/sudoers /etc/sudoers.d /etc/pam.d /etc/passwd /etc/shadow /etc/ssh /etc/ld.so.preload /etc/xdg/autostart " +
		"/library/launchagents /library/launchdaemons"
	systemPersonal = "/var/mail /var/spool/mail"

	homeStartup = ".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin " +
		".cshrc .tcshrc .kshrc .xinitrc .xprofile .xsessionrc .pam_environment .config/fish .config/environment.d " +
		".config/autostart .config/systemd .local/share/systemd library/launchagents " +
		".ssh/authorized_keys* .ssh/rc .ssh/config"
	homeCaches = ".cache library/caches library/developer/xcode/deriveddata appdata/local/temp .npm .pnpm-store " +
		".local/share/pnpm/store .yarn/cache .yarn/berry/cache .bun/install/cache .node-gyp .cargo/registry .cargo/git " +
		"go/pkg .m2/repository .gradle/caches .gradle/daemon .gradle/wrapper .ivy2/cache .nuget/packages .composer/cache " +
		".pub-cache .ccache .conda/pkgs .terraform.d/plugin-cache tmp .tmp"
	toolchains = ".cargo .rustup go .nvm .volta .fnm .bun .deno .pyenv .rbenv .rvm .gem .sdkman .asdf .dotnet .gradle .m2 " +
		".local/lib .local/bin .local/share/mise .local/share/uv .local/pipx .virtualenvs miniconda3 anaconda3 miniforge3 " +
		"micromamba library/android library/developer library/python"
	homePersonal = "documents desktop downloads pictures photos movies videos music mail maildir dropbox onedrive* google*drive " +
		"nextcloud icloud* library/mail library/messages library/safari library/mobile*documents library/cloudstorage " +
		"library/containers library/group*containers library/application*support/google library/application*support/firefox " +
		".mozilla .thunderbird .config/google-chrome .config/chromium .config/bravesoftware .config/microsoft-edge " +
		".config/signal .config/slack .config/discord .*_history .local/share/fish/fish_history"
	personalTypes = ".pdf .doc .docx .xls .xlsx .ppt .pptx .odt .ods .pages .numbers .heic .eml .mbox .vcf"
)

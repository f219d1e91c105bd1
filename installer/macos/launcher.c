// The only program in Beam.app. The tray itself is outside, so that an update does not break the app's signature.
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
	(void)argc;
	argv[0] = "/opt/beam/bin/beam-tray";
	execv(argv[0], argv);
	perror(argv[0]);
	return 1;
}

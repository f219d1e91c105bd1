package programs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/effects"
	"github.com/beamguard/beam/core/effects/world"
	"github.com/beamguard/beam/core/words"
)

const kubeValued = "-n -f -o -l -c -k -p --namespace --context --kube-context --kubeconfig --filename --output --selector --container --replicas"

var clusterPrograms = []Program{
	{Names: "kubectl oc k", Valued: kubeValued, DryRun: "--dry-run", System: effects.Cluster, Context: "KUBECONFIG", Locate: kubeContext,
		Verbs: []Verb{
			{"exec|rsh", kubeExec}, {"debug node/*", debugsNode}, {"get secret|secrets|secret/*|secrets/* -o|--output|--template", printsKubeSecret},
			{"config view --raw|--flatten", printsSecret}, {"create token", printsSecret}, {"config use-context", usesContext},
			{"delete --all|-A|--all-namespaces", destroys}, {"delete pod|pods|po|pod/*|job|jobs|job/*", changes}, {"delete|drain", destroys},
			{"replace|apply --force|--prune", destroys}, {"create clusterrolebinding", disrupts}, {"rollout status|history", harmless},
			{"apply|create|patch|replace|scale|set|edit|label|annotate|rollout|cordon|taint|expose|autoscale|run|cp", changes},
		},
		Stops: []string{"kubectl delete deploy api", "kubectl -n prod scale deploy api --replicas 0", "kubectl get secret db -o yaml",
			"kubectl exec -it db-0 -- psql -c 'drop table t'", "kubectl config use-context prod && kubectl apply -f k8s"},
		Passes: []string{"kubectl --context kind-dev delete ns a", "kubectl apply -f k8s", "kubectl delete -h", "kubectl get secrets -o name", "kubectl -n prod exec api -- ls",
			"kubectl -n prod rollout status deploy/api", "kubectl -n dev delete pod api-1"}},
	{Names: "helm helmfile", Valued: kubeValued, DryRun: "--dry-run", System: effects.Cluster, Context: "KUBECONFIG HELM_NAMESPACE", Locate: kubeContext,
		Verbs: []Verb{{"uninstall|delete|del|un|destroy", destroys}, {"install|upgrade|rollback|apply|sync", changes}, {"push", publishes}},
		Stops: []string{"helm upgrade api . -f values-prod.yaml"}, Passes: []string{"helm upgrade --install api . -n dev"}},
	{Names: "argocd flux eksctl kops velero nomad", DryRun: "--dry-run", System: effects.Cluster,
		Verbs: []Verb{{"... get|list|status", harmless}, {"... delete|uninstall|stop", destroys}, {"... sync|create|rollback|scale|upgrade|run", changes}},
		Stops: []string{"eksctl delete cluster --name a"}},
	{Names: "kind minikube k3d", Does: harmless, Passes: []string{"kind delete cluster"}},
}

const localClusters = "kind-* k3d-* minikube docker-desktop rancher-desktop orbstack colima microk8s"

// kubeContext names the cluster by the flag, an earlier use-context, or the user's kubeconfig.
func kubeContext(c *Call) (string, bool) {
	context := cmp.Or(c.Value("--context --kube-context"), c.Recall("kube context"))
	if context == "" {
		path, _, _ := cutAfterPath(cmp.Or(c.Value("--kubeconfig"), c.Getenv("KUBECONFIG"), c.Getenv("HOME")+"/.kube/config"))
		_, rest, _ := strings.Cut(c.Content(path), "current-context:")
		line, _, _ := strings.Cut(rest, "\n")
		context = strings.Trim(line, ` "'`)
	}
	return context, words.Match(localClusters, context)
}

func debugsNode(c *Call) { c.givesHost("a cluster's node") }

func usesContext(c *Call) { c.Remember("kube context", operand(c.rest, 0)) }

func printsKubeSecret(c *Call) {
	if format := c.Value("-o --output"); !words.Has("name wide", format) && (!strings.Contains(format, "metadata") || strings.Contains(format, ".data")) {
		printsSecret(c)
	}
}

func kubeExec(c *Call) {
	argv := from(c.rest, 1)
	if at := slices.Index(c.Args, "--"); at >= 0 {
		argv = c.Args[at+1:]
	}
	context, local := kubeContext(c)
	pod := world.Machine{Name: operand(c.rest, 0), System: effects.Cluster, Labels: context + " " + c.Value("-n --namespace"), Throwaway: local}
	c.runIn(c.Enter(pod, ""), argv, c.Load(c.Stdin))
}

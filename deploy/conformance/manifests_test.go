package conformance_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	apps "k8s.io/api/apps/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	core "k8s.io/api/core/v1"
	policy "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"
)

// decode reads a manifest as the API server does in its strict mode.
func decode[T runtime.Object](t *testing.T, text []byte) (object T, err error) {
	t.Helper()
	scheme := runtime.NewScheme()
	groups := runtime.NewSchemeBuilder(apps.AddToScheme, autoscaling.AddToScheme, core.AddToScheme, policy.AddToScheme)
	if err := groups.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	strict := json.NewSerializerWithOptions(json.DefaultMetaFactory, scheme, scheme, json.SerializerOptions{Yaml: true, Strict: true})
	decoded, err := runtime.Decode(strict, text)
	if err != nil {
		return object, err
	}
	object, ok := decoded.(T)
	if !ok {
		t.Fatalf("got a %T, want a %T", decoded, object)
	}
	return object, nil
}

func read[T runtime.Object](t *testing.T, name string) T {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "kubernetes", name))
	if err != nil {
		t.Fatal(err)
	}
	object, err := decode[T](t, text)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return object
}

func TestDecodingIsStrict(t *testing.T) {
	for _, fault := range []string{"spec: {selectr: {}}", "Spec: {}", "spec: {}\nspec: {}", "spec: {ports: [{port: http}]}"} {
		if _, err := decode[*core.Service](t, []byte("apiVersion: v1\nkind: Service\n"+fault)); err == nil {
			t.Errorf("%q passes", fault)
		}
	}
}

func TestManifestsFitTogether(t *testing.T) {
	deployment := read[*apps.Deployment](t, "deployment.yaml")
	service := read[*core.Service](t, "service.yaml")
	target := read[*autoscaling.HorizontalPodAutoscaler](t, "autoscaler.yaml").Spec.ScaleTargetRef
	budget := read[*policy.PodDisruptionBudget](t, "disruption-budget.yaml")
	secret := read[*core.Secret](t, "secret.yaml.example")

	pod := deployment.Spec.Template
	container := pod.Spec.Containers[0]
	port, address := container.Ports[0].Name, container.Env[0].ValueFrom.SecretKeyRef
	const shutdownSeconds = 20
	for what, pair := range map[string][2]any{
		"the deployment's selector": {deployment.Spec.Selector.MatchLabels, pod.Labels},
		"the service's selector":    {service.Spec.Selector, pod.Labels},
		"the budget's selector":     {budget.Spec.Selector.MatchLabels, pod.Labels},
		"the service's port":        {service.Spec.Ports[0].TargetPort.StrVal, port},
		"the startup probe's port":  {container.StartupProbe.HTTPGet.Port.StrVal, port},
		"the liveness probe's port": {container.LivenessProbe.HTTPGet.Port.StrVal, port},
		"the ready probe's port":    {container.ReadinessProbe.HTTPGet.Port.StrVal, port},
		"the autoscaler's target":   {target.APIVersion + target.Kind + target.Name, deployment.APIVersion + deployment.Kind + deployment.Name},
		"the secret's name":         {address.Name, secret.Name},
		"the secret has the key":    {secret.StringData[address.Key] != "", true},
		"the drain has time":        {*pod.Spec.TerminationGracePeriodSeconds > container.Lifecycle.PreStop.Sleep.Seconds+shutdownSeconds, true},
	} {
		if diff := cmp.Diff(pair[1], pair[0]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", what, diff)
		}
	}
}

package layout

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMirrorsMatch(t *testing.T) { require.NoError(t, verify()) }

func TestChangesAreNoticed(t *testing.T) {
	mirror := reflect.TypeFor[struct{ A, B int32 }]()
	require.NoError(t, compare(mirror, reflect.TypeFor[struct{ a, b int32 }]()))
	require.Error(t, compare(mirror, reflect.TypeFor[struct{ B, A int32 }]()))
	require.Error(t, compare(mirror, reflect.TypeFor[struct{ A, B int64 }]()))
	require.Error(t, compare(mirror, reflect.TypeFor[struct{ A, B, C int32 }]()))
}

// Package btxml reads and writes trees in the XML of BehaviorTree.CPP 4, which the Groot2 editor saves.
//
// [Load] turns files into descriptions for a [bt.Library] to compile, and [Sketch] reads one for drawing, whatever
// nodes it uses. [Export] writes a tree, and [Palette] the nodes that an editor should offer.
package btxml

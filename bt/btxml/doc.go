// Package btxml reads trees in the XML of BehaviorTree.CPP 3 and 4, which the Groot and Groot2 editors save, and writes
// them in that of version 4.
//
// [Load] turns files into descriptions for a [bt.Library] to compile, and [Sketch] reads one for drawing, whatever
// nodes it uses. [Export] writes a tree, and [Palette] the nodes that an editor should offer.
package btxml

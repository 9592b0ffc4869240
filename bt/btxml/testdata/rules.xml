<!-- The manual's examples. Each tree's name says what it shows. -->
<root BTCPP_format="4">
  <BehaviorTree ID="types">
    <Sequence>
      <See count="3" fast="true" code="007"/> <!-- a number, a boolean and a string -->
      <See version="1.10"/>                   <!-- the number 1.1 -->
      <Typed s="1.10"/>                       <!-- s is declared as a string, so "1.10" -->
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="timeouts">
    <Sequence>
      <See timeout="2000"/>                 <!-- the model declares it: p.timeout is 2000 -->
      <Typed timeout="2"/>                  <!-- nothing declares it: halted after 2 seconds -->
      <Timeout msec="2000"><See/></Timeout> <!-- the same limit, which works everywhere -->
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="blackboard">
    <Sequence>
      <SetBlackboard output_key="slot" value="hand"/>    <!-- bb.slot = "hand" -->
      <SetBlackboard output_key="{slot}" value="sword"/> <!-- bb.hand = "sword" -->
      <SetBlackboard output_key="hand" value="{none}"/>  <!-- fails, and bb.hand stays -->
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="subtrees">
    <Sequence>
      <SubTree ID="walk" goal="{door}"/>     <!-- goal is another name for door -->
      <SubTree ID="walk" goal="door"/>       <!-- goal is private, and holds "door" -->
      <SubTree ID="walk" _autoremap="true"/> <!-- goal is the parent's goal -->
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="walk"><See goal="="/></BehaviorTree>

  <TreeNodesModel><Action ID="See"><input_port name="timeout"/></Action></TreeNodesModel>
</root>

<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="guard">
  <BehaviorTree ID="guard">
    <ReactiveFallback>
      <ReactiveSequence name="chase">
        <IsNear target="{intruder}" radius="30"/>
        <GoTo target="{intruder}"/>
      </ReactiveSequence>
      <SubTree ID="watch" place="{post}" pause="500"/>
    </ReactiveFallback>
  </BehaviorTree>
  <BehaviorTree ID="watch">
    <Sequence>
      <GoTo target="{place}"/>
      <Sleep msec="{pause}"/>
    </Sequence>
  </BehaviorTree>
</root>

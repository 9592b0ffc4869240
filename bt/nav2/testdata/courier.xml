<root BTCPP_format="4">
  <BehaviorTree ID="courier">
    <RecoveryNode number_of_retries="2">
      <PipelineSequence>
        <RateController hz="1">
          <Plan/>
        </RateController>
        <Walk/>
      </PipelineSequence>
      <RoundRobin>
        <StepBack/>
        <LookAround/>
        <Shout/>
      </RoundRobin>
    </RecoveryNode>
  </BehaviorTree>
</root>
